"""What every layer uses: errors, times, text, paging, addresses and the spelling of codes."""
