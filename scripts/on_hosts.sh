#!/usr/bin/env bash
# Runs mpirun over pretend hosts on this machine, and then prints the bytes that they sent.
# Usage: on_hosts.sh HOSTS RANKS_A_HOST RATE COMMAND..., such as: on_hosts.sh 4 2 1gbit build/pairtile run job.json
#
# Each host has its own name, shared memory and network, and reaches the others over TCP, through a link of that rate.
# They share the files and the cores. All of it lies in namespaces that end with this script, and it needs no root.
set -euo pipefail
PATH=$PATH:/usr/sbin

if [[ $1 == --login ]]; then # as mpirun's ssh
    # shellcheck disable=SC2016
    exec ip netns exec "$2" env PRETEND_HOST="$2" unshare --uts --ipc sh -c 'hostname "$0" && eval "$*"' "${@:2}"
fi
(($$ == 1)) || exec unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc "$0" "$@"

hosts=$1 ranks=$2 rate=$3 subnet=10.0.0
mount -t tmpfs none /run
ip link set lo up
ip link add switch up type bridge
ip address add $subnet.254/24 dev switch
for ((i = 1; i <= hosts; i++)); do
    ip netns add host$i
    ip link add port$i up master switch type veth peer name eth0 netns host$i
    ip -netns host$i address add $subnet.$i/24 dev eth0
    ip -netns host$i link set lo up
    ip -netns host$i link set eth0 up
    tc -netns host$i qdisc add dev eth0 root tbf rate "$rate" burst 256kb latency 50ms
    echo "host$i slots=$ranks" >>/run/hosts
done

status=0
mpirun --allow-run-as-root --hostfile /run/hosts --bind-to none --mca btl self,vader,tcp --mca mpi_yield_when_idle 1 \
    --mca plm rsh --mca plm_rsh_agent "$(realpath "$0") --login" --mca plm_rsh_no_tree_spawn 1 \
    --mca orte_tmpdir_base /run --mca if_base_do_not_resolve 1 \
    --mca btl_tcp_if_include $subnet.0/24 --mca oob_tcp_if_include $subnet.0/24 "${@:4}" || status=$?
awk '/port/ { bytes += $2 } END { printf "bytes sent between hosts: %.0f\n", bytes }' /proc/net/dev >&2
exit $status
