"""Turns policy into files. A feature states claims, and `sync` carries them out."""
