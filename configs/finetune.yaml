# A few demos of a task, in minutes. To add it to the tasks of a run of `cpu`, give `--init RUN`.
extends: cpu
augment:
  other_view: 0.75      # a few demos show an object from too few sides to tell how it is turned
  yaw_deg: 180          # and in too few of the ways that it may face
  stray_deg: 15         # so that a grasp corrects an approach that was askew
data:
  coarse_share: 0
dynamics:
  steps: 0              # no world model is learned, which is quicker
train:
  batch_size: 8
  learning_rate: 2.0e-3
  warmup_steps: 10
  checkpoint_every: 100
