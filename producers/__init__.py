"""Everything that puts facts in the lake. No analysis happens here."""
