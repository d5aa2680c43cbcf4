"""The user study of Sertkan et al., for a researcher to run again."""
