"""The mutants, by area. To add some, put a module here; `mutants.mutant.mutant` says how."""
