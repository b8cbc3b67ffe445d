"""E3DGS-MAE: a masked autoencoder of Gaussian splats, a classifier and a part segmenter."""
