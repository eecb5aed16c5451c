"""A private Slurm of two nodes on the loopback interface, with pretend CPUs and GPUs."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import need_open_mpi, wait_until

DAEMON_PATH = os.environ["PATH"] + ":/usr/sbin"
NODES = ["alpha", "beta"]

SETTINGS = """
ClusterName=pairtile
SlurmctldHost=localhost
SlurmctldPort={ports[0]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ReturnToService=2
GresTypes=gpu
NodeName=DEFAULT CPUs=8 Gres=gpu:2
NodeName={nodes[0]} NodeHostname=localhost NodeAddr=127.0.0.1 Port={ports[1]}
NodeName={nodes[1]} NodeHostname=localhost NodeAddr=127.0.0.1 Port={ports[2]}
PartitionName=only Nodes=ALL Default=YES
"""

# Two nodes with one host name would share Open MPI's shared-memory files, so their ranks talk over TCP.
LOOPBACK_MPI = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo", "OMPI_MCA_oob_tcp_if_include": "lo"}


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.daemons = []
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("SLURM", "SBATCH"))
        }
        self.environment |= LOOPBACK_MPI | {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": DAEMON_PATH}

    def call(self, *command, check=True, **variables):
        environment = self.environment | variables
        done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True, timeout=60)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def spawn(self, *command):
        with open(self.folder / "daemons.log", "a") as log:
            self.daemons.append(subprocess.Popen(command, env=self.environment, stdout=log, stderr=log))

    def start(self):
        folder = self.folder
        settings = SETTINGS.format(folder=folder, user=getpass.getuser(), ports=free_ports(3), nodes=NODES)
        (folder / "slurm.conf").write_text(settings)
        (folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
        self.call("mungekey", f"--keyfile={folder}/munge.key")
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self.spawn("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists)
        self.spawn("slurmctld", "-D", "-c")
        for node in NODES:
            (folder / node).mkdir()
            self.spawn("slurmd", "-D", "-N", node)
        wait_until(lambda: self.died() or self.call("sinfo", "--noheader", "--format=%t", check=False) == "idle")
        if self.died():
            pytest.skip("Slurm does not start here: " + (folder / "daemons.log").read_text()[-400:])

    def died(self):
        return any(daemon.poll() is not None for daemon in self.daemons)

    def stop(self):
        try:
            if len(self.daemons) > 1 and not self.died():
                self.call("scancel", "--partition=only")
                wait_until(lambda: not self.call("squeue", "--noheader"))
        finally:
            for daemon in reversed(self.daemons):
                daemon.terminate()
                daemon.wait()

    def field(self, job, name):
        return self.call("squeue", "--noheader", "--states=all", f"--jobs={job}", f"--Format={name}")


@contextlib.contextmanager
def private_cluster():
    need_open_mpi(4)
    for program in ("munged", "slurmctld", "slurmd", "sbatch"):
        if not shutil.which(program, path=DAEMON_PATH):
            pytest.skip(f"{program} is not installed; `scripts/setup.sh --tests` installs it")
    names = [line.split("#")[0].split() for line in Path("/etc/hosts").read_text().splitlines()]
    addresses = [entry[0] for entry in names if socket.gethostname() in entry[1:]]
    if not addresses or not addresses[0].startswith("127."):
        pytest.skip("this machine's name is not a loopback address in /etc/hosts, so Slurm would listen on the network")
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are too long for Unix sockets
        cluster = Cluster(Path(folder))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()
