"""The models: `nn` in plain PyTorch, and `layers`, its Thinc wrappers."""
