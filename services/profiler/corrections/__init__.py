"""What users changed in their profiles, and the calibration that is learnt from it."""
