"""The one engine: it checks a case, and finishes every violation as a finding."""
