from conformance.triage.emulation.bug import Bug

BUGS: list[Bug] = []
