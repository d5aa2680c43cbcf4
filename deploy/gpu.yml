# Runs the model workers on an NVIDIA GPU: docker compose -f docker-compose.yml -f deploy/gpu.yml up
x-gpu: &gpu
  build:
    args: { TORCH_INDEX: "https://pypi.org/simple" }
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
