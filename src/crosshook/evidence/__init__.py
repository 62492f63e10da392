"""Measures real agents (`witness`), keeps the records, draws the matrix, and proves a repo's wiring (`verify`)."""
