"""Options, their values, help, and the pages that must agree with it."""
import re
import subprocess
import unittest

from support import PROGRAM, ROOT, CommandTest

COMMANDS = "compress decompress info truncate analyze export compare denoise pca match".split()
LONG_OPTION = r"--[a-z][a-z-]+"


class Mistakes(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.png")

    def test_wrong_values_are_named(self):
        for option, values in {
            "--rank": ("0", "-1", "5x", "2.5", "", "1,5", "0x10"),
            "--error": ("nan", "inf", "0", "0%", "100%", "-5%", "5%%", "0x0.1", "ten", "2,5%"),
            "--energy": ("0", "101%", "1e999"),
            "--psnr": ("0", "-30", "30 decibels"),
            "--size": ("0", "0.5", "-1k", "k", "2kk", "5 bits", "1,500"),
            "--quality": ("101", "-1", "high"),
            "--layout": ("tiles",),
            "--threads": ("0", "all"),
        }.items():
            for value in values:
                with self.subTest(option=option, value=value):
                    self.refuse("compress", "a.png", option, value, status=2, saying=option)

    def test_each_mistake_gets_its_hint(self):
        for line, hint in {
            "": "--help",
            "squash a.png": "'squash' is not a command",
            "compress": "IMAGE...",
            "compare a.png": "too few",
            "compare a.png a.png a.png": "too many",
            "compare - -": "only one",
            "compress a.png --error 10": "10%",
            "compress a.png --energy 99": "99%",
            "compress -q 75 a.png": "--quality 75",
            "compress -q75 a.png": "--quality 75",
            "compress a.png -r 50": "--rank 50",
            "compress -r50 a.png": "--rank 50",
            "compress a.png --gray 10%": "no file is named 10%",
            "compress a.png 200k": "no file is named 200k",
            "-o compress": "name a command",
            "compress a.png --rnak 5": "no option --rnak",
            "compress a.png -x": "no option -x",
            "compress a.png --noise 5": "no option --noise",
            "compress a.png --rank": "--rank needs a value",
            "compress a.png --gray=1": "takes no value",
            "compress a.png -k 5 --error 5%": "--rank and --error",
            "compress a.png -k 5 --layout patch": "whole layout",
            "compress a.png --energy 9% --layout patch": "whole layout",
            "compress a.png -f --skip-existing": "choose one",
            "compress a.png - -o out/": "alone",
            "compress a.png a.png -o -": "need a folder",
            "decompress a.svdz -o a.webp": ".png, .jpg",
            "decompress a.svdz -o b.png --format jpg": "contradicts",
            "decompress a.svdz --format gif": "png, jpg, pnm",
            "decompress a.svdz --quality 50": "JPEG",
            "decompress a.svdz --quality 0 --format jpg": "1 to 100",
            "truncate a.svdz -k 2": "-o",
            "truncate a.svdz -o b.svdz": "--rank",
        }.items():
            with self.subTest(line):
                self.refuse(*line.split(), status=2, saying=hint)

    def test_spellings_of_one_value_give_one_file(self):
        for option, spellings in {
            "--error": ("5%", "0.05", ".05", "5 %", "5e-2"),
            "--size": ("1024", "1.024k", "1.024 KB", "0.001024M", "1KiB", "1024B"),
            "--psnr": ("35", "35dB", "35.0 db"),
        }.items():
            files = {self.succeed("compress", "a.png", option, value, "-o", "-").stdout
                     for value in spellings}
            self.assertEqual(len(files), 1, option)

    def test_a_value_is_never_taken_for_the_command(self):
        self.succeed("-o", "export", "analyze", "a.png")
        self.succeed("-fq", "--output", "info", "-k", 2, "export", "a.png")
        self.assertIn("index.html", self.listing("export"))
        self.assertIn("U.npy", self.listing("info"))

    def test_options_stand_anywhere(self):
        self.write("-k.png")
        self.write("75", (self.write("b.png").read_bytes()))
        self.assertEqual(self.text("-q", "-k2", "compress", "a.png"), "")
        self.succeed("compress", "--rank=2", "--", "-k.png")
        self.succeed("compress", "b.png", "-k", 2, env={"POSIXLY_CORRECT": "1"})
        self.succeed("compress", "-k", 2, "-q", "75")
        self.assertEqual([name for name in self.listing() if name.endswith(".svdz")],
                         ["-k.svdz", "75.svdz", "a.svdz", "b.svdz"])


class Help(CommandTest):
    def options_in_help(self, command):
        listed = self.text(command, "--help").partition("\nOptions:\n")[2].partition("\n\n")[0]
        return set(re.findall(rf"^ +(?:-\w, )?({LONG_OPTION})", listed, re.M))

    def test_version(self):
        self.assertRegex(self.text("--version"), r"\Asvdimg \d+\.\d+\.\d+\nOpenBLAS kernels: \w+")

    def test_every_command_is_listed_and_has_an_example(self):
        self.assertEqual(re.findall(r"^  (\w+)  ", self.text("--help"), re.M), COMMANDS)
        for command in COMMANDS:
            text = self.text("help", command)
            self.assertIn(f"svdimg {command} ", text.partition("Examples:")[2])
            self.assertLessEqual(max(map(len, text.splitlines())), 80, command)

    def test_man_page_agrees(self):
        page = (ROOT / "docs/svdimg.1").read_text().replace("\\-", "-")
        tags = re.compile(r"^\.TP\n(.*)", re.M)

        def options_under(heading):
            section = re.split(r"^\.S[HS] ", page.partition(heading + "\n")[2], flags=re.M)[0]
            return set(re.findall(LONG_OPTION, " ".join(tags.findall(section))))

        for command in COMMANDS:
            self.assertEqual(options_under(f".SS {command}") | options_under(".SH COMMON OPTIONS"),
                             self.options_in_help(command), command)

    def test_usage_page_names_every_option_of_its_commands(self):
        named = set(re.findall(LONG_OPTION, (ROOT / "docs/usage.md").read_text()))
        for command in "compress decompress info truncate compare denoise".split():
            self.assertLessEqual(self.options_in_help(command), named, command)

    def complete(self, *words):
        script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _svdimg; '
                  'printf "%s\\n" "${COMPREPLY[@]}"')
        done = subprocess.run(["bash", "-c", script, ROOT / "src/cli/svdimg.bash", PROGRAM, *words],
                              capture_output=True, text=True, check=True)
        return set(done.stdout.split())

    def test_completion_agrees(self):
        self.assertEqual(self.complete(""), set(COMMANDS))
        for command in COMMANDS:
            self.assertEqual(self.complete(command, "--"), self.options_in_help(command), command)
        self.assertEqual(self.complete("compress", "--layout", ""), {"whole", "patch"})
        self.assertEqual(self.complete("decompress", "--format", "=", "j"), {"jpg"})
        self.assertEqual(self.complete("-o", "export", "an"), {"analyze"})
        self.assertEqual(self.complete("pca", "t"), {"table"})


if __name__ == "__main__":
    unittest.main()
