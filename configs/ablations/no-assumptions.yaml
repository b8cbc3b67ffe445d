# With nothing assumed of the tasks.
extends: [method, robots/panda, sizes/small]
policy: {templates: false, done: false}
dynamics: {steps: 0}
