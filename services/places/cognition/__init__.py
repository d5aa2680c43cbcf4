"""What "similar" means to each user: look-alikes, pairs and neighbours."""
