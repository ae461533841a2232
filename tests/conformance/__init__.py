"""Opweave against the installed PyTorch. `./dev conformance` runs this; see docs/semantics.md."""
