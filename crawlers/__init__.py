"""Where documents come from: spiders, Common Crawl, fact-checks, papers and files."""
