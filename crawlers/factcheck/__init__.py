"""Fact-checked claims."""
