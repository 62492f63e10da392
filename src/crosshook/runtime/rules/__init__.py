"""One record for every rule, wherever it was written, and one evaluator."""
