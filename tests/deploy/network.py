"""A second host: a network namespace at the far end of a veth pair."""

import os
import random
import shutil
import subprocess
from contextlib import contextmanager


def obstacle():
    """Why there can be no second host here, if there cannot."""
    if os.geteuid() != 0:
        return "only root can make a network namespace"
    if not all(map(shutil.which, ("ip", "unshare", "nsenter"))):
        return "it needs iproute2 and util-linux"
    trial = ["unshare", "--net", "--mount", "ip", "link", "add", "type", "veth"]
    return subprocess.run(trial, capture_output=True, text=True).stderr.strip() or None


@contextmanager
def second_host():
    """This side's address, and the command prefix that enters the other. It has no route to elsewhere."""
    name = f"roamkin{os.getpid()}"
    network = f"198.18.{random.randrange(256)}"  # Set aside for tests of networks.
    # A process holds the namespace, so that it and the pair go with the tests, however those end.
    holding = ["unshare", "--net", "sh", "-c", "echo made; cat"]
    with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        enter = f"nsenter --net=/proc/{holder.pid}/ns/net"
        for command in (
            f"ip link add {name} type veth peer name eth0 netns {holder.pid}",
            f"ip address add {network}.1/30 dev {name}",
            f"ip link set {name} up",
            f"{enter} ip address add {network}.2/30 dev eth0",
            f"{enter} ip link set eth0 up",
        ):
            subprocess.run(command.split(), check=True)
        yield f"{network}.1", enter.split()
