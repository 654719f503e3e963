"""The papers' protocols: folds by person, scoring, and the report."""
