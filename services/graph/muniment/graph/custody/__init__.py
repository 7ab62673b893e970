"""What is done to a home's database as a whole: listing, resealing, replacing and tidying its tables."""
