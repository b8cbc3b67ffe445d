# Another name for cpu, which suits itself to a few demos. To add them to a run, give `--init RUN`.
extends: cpu
