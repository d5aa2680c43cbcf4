"""What `roamkin doctor` looks at. No check changes anything."""
