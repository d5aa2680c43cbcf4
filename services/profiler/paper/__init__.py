"""The method of Sertkan et al. as published: a fine-tuned ResNet-50 for each factor."""
