"""Tests truestatus against the real controllers. See docs/proof.md."""
