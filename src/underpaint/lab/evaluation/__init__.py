"""`underpaint evaluate`: scores of pictures, clips and reversal, and the report that holds them."""
