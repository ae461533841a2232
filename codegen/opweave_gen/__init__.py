"""Opweave's generator. Its interface is the `opweave-gen` command; the modules are private."""
