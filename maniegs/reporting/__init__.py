"""From the outcomes of evaluations to figures, tables and a page."""
