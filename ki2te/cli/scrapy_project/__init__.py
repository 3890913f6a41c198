"""The Scrapy project that scrapy.cfg names, so that `scrapy crawl` is `ki2te crawl`."""

BOT_NAME = "ki2te"
SPIDER_MODULES = ["crawlers.spiders.news"]
COMMANDS_MODULE = __name__
# For Scrapy's other commands, such as `shell`. A crawl's settings are in crawlers.spiders.runner.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
