// How the user's pip is run outside the sandbox. It does what a wheel says, so it is held to its working folder.

/**
 * No program is started, but for the loader that tells musl's version, and nothing is changed outside the working
 * folder: many versions of pip take the name of a wheel's command for a path, and write there.
 */
export const RESTRAINTS = `
import os, sys
own = os.path.join(os.path.realpath("."), "")
PATHS = {"open": 1, "os.mkdir": 1, "os.rmdir": 1, "os.remove": 1, "os.chmod": 1, "os.utime": 1, "os.truncate": 1,
         "os.rename": 2, "os.link": 2, "os.symlink": 2}
def refuse(event, args):
    if event == "subprocess.Popen" and not str(args[0]).startswith("/lib/ld-musl"):
        raise PermissionError("no program is started outside the sandbox")
    if event not in PATHS or event == "open" and not args[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC):
        return
    for place in args[:PATHS[event]]:
        if isinstance(place, int): continue
        real = os.path.realpath(os.fsdecode(place))
        if not (real + os.sep).startswith(own) and real != os.devnull:
            raise PermissionError("pip may not change " + real)
sys.addaudithook(refuse)
`;

// --only-binary does not hold for a wheel that asks for another by its address: pip would fetch and build that. So such
// a request is made one that no index can meet.
export const PIP = `${RESTRAINTS}
import glob, runpy
sys.path += glob.glob(os.path.join(os.path.dirname(os.__file__), "ensurepip", "_bundled", "pip-*.whl"))
from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.specifiers import SpecifierSet
parse = Requirement.__init__
def parse_without_address(self, text):
    parse(self, text)
    if self.url:
        self.url, self.specifier = None, SpecifierSet("==0+from.an.address")
Requirement.__init__ = parse_without_address
runpy.run_module("pip", run_name="__main__", alter_sys=True)
`;
