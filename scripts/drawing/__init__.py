"""Pictures in media of which no free one is at hand. All show one invented landscape."""
