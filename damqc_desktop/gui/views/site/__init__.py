"""The pages that show a site as a whole."""
