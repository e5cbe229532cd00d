"""What a training config names: reader, batcher, optimizer and scorer."""
