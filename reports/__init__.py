"""One model of the findings, and the formats that show it. Private."""
