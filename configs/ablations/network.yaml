# The cpu preset's network alone. Task models would hide what a change does to it.
extends: cpu
policy: {templates: false, done: false}
dynamics: {steps: 0}
