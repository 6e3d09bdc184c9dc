"""What changes a population: fitness, the niche GA, subsumption and deletion."""
