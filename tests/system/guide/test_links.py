"""Checks that each link between the documentation's pages leads to a file and a heading."""

import re
import unittest

from support.paths import ROOT


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    def test_every_link_has_its_target(self):
        links = [
            (page, *link)
            for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
            for link in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", re.sub("`.*?`", "", prose(page)))
        ]
        self.assertTrue(links)
        for page, path, anchor in links:
            target = page.parent / path if path else page
            with self.subTest(page=page.name, path=path, anchor=anchor):
                self.assertTrue(target.exists())
                if anchor:
                    self.assertIn(anchor, anchors(target))


if __name__ == "__main__":
    unittest.main()
