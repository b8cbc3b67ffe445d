"""What only a GPU can show. It needs no network, no pretrained model and no simulator."""
