"""The Spark session, its JVM and its file systems."""
