"""People's own words, untaught requests and confidence: see docs/language.md."""
