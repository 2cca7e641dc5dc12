"""From syntax trees to core terms, with the conditions under which they have a value."""
