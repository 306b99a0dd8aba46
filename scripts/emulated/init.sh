#!/bin/busybox sh
# The first process of the emulated machine. It prints each profile's summary for check.py.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs tmpfs /tmp
mount -t cgroup2 cgroup2 /sys/fs/cgroup
echo 'user:x:1000:1000::/tmp:/bin/sh' >/etc/passwd

profile() {
    echo "== $1: kernel.perf_event_paranoid is $(cat /proc/sys/kernel/perf_event_paranoid), and $(su user -c id)"
    su user -c "exec slopfish profile --engine cmd=loop --max-time 2s --out /tmp/$1 >/tmp/$1.txt 2>&1" &
    # The charts come last, and would take minutes here.
    while kill -0 $! 2>/dev/null && ! grep -qs 'samples by' "/tmp/$1.txt"; do sleep 0.1; done
    kill -9 $! 2>/dev/null
    cat "/tmp/$1.txt"
    echo "SUMMARY $1 $(tr -d '\n' <"/tmp/$1/summary.json")"
}

# Debian's kernel starts at 3.
profile refused
echo 2 >/proc/sys/kernel/perf_event_paranoid
# The emulator's counters take in what every core does, so the lab must share the engine's.
taskset -p 1 $$ >/dev/null
profile allowed

echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/half
echo '5000 10000' >/sys/fs/cgroup/half/cpu.max
echo $$ >/sys/fs/cgroup/half/cgroup.procs
profile quota
poweroff -f
