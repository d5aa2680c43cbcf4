# Runs the model workers on an NVIDIA GPU. See docs/deploying.md.
x-gpu: &gpu
  build:
    args: { TORCH_INDEX: "" }
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

services:
  profiler-interactive: *gpu
  profiler-batch: *gpu
  profiler-training: *gpu
  nlp-interactive: *gpu
  nlp-batch: *gpu
  nlp-training: *gpu
