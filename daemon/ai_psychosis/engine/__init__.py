"""What is counted and when an alert is due. No I/O and no clock: time arrives with each event."""
