"""Unpacks packages of Debian and conda-forge in a directory. The system is left as it is."""
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

LIBRARIES = "usr/lib/x86_64-linux-gnu"


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, text=True, stdout=subprocess.PIPE).stdout


@dataclass
class Packages:
    directory: Path

    @property
    def root(self) -> Path:
        return self.directory / "root"

    @property
    def libraries(self) -> Path:
        return self.root / LIBRARIES

    def debian(self, *names: str) -> Path:
        """Unpacks these, and what they need that is not installed, under the result."""
        downloads = self._made("debs")
        plan = output_of("apt-get", "install", "--simulate", "--reinstall",
                         "--no-install-recommends", *names)
        for words in map(str.split, plan.splitlines()):
            # An upgrade has the installed version in brackets.
            if words[:1] == ["Inst"] and (words[1] in names or words[2][0] != "[") \
                    and not any(downloads.glob(f"{words[1]}_*")):
                output_of("apt-get", "download", "-qq", words[1], cwd=downloads)
                output_of("dpkg-deb", "-x", *downloads.glob(f"{words[1]}_*"), self.root)
        return self.root

    def debian_source(self, name: str, release: str) -> Path:
        """The authors' own tree."""
        home = self._made(f"{name}-{release}")
        if not (home / "tree").exists():
            mirror = output_of("apt-get", "indextargets", "--format", "$(REPO_URI)",
                               "Label: Debian", "Identifier: Packages").split()[0]
            (home / "sources.list").write_text(f"deb-src {mirror} {release} main\n")
            lists = self._made(f"{name}-{release}/lists")
            apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={home}/sources.list",
                   "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={lists}",
                   f"-oDir::Cache={lists}"]
            output_of(*apt, "update")
            output_of(*apt, "source", "--download-only", name, cwd=home)
            shutil.rmtree(lists)
            output_of("tar", "xf", *home.glob("*.orig.tar.?z"), "--one-top-level=tree",
                      "--strip-components=1", cwd=home)
        return home / "tree"

    def conda(self, name: str, mpi: str, *specifications: str) -> Path:
        """An environment's programs. They run on Debian's MPI, since their own is taken out."""
        prefix = self.directory / f"{name}-{mpi}"
        if not prefix.exists():
            output_of("micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge",
                      *specifications)
            output_of("micromamba", "remove", "-qy", "-p", prefix, "--force", mpi)
            if mpi == "mpich":
                (prefix / "lib/libmpi.so.12").symlink_to(f"/{LIBRARIES}/libmpich.so.12")
        return prefix / "bin"

    def built(self, source: str, *compiler: str) -> Path:
        """One of the C files beside this one."""
        program = self._made("built") / f"{Path(source).stem}-{compiler[0]}"
        output_of(*compiler, "-g", "-O2", Path(__file__).with_name(source), "-o", program)
        return program

    def _made(self, name: str) -> Path:
        path = self.directory / name
        path.mkdir(parents=True, exist_ok=True)
        return path
