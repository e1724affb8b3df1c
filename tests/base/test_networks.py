from ipaddress import ip_network

import pytest

from linklet.base.networks import may_connect

NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.255.254 168.63.129.16 169.254.169.254 172.16.0.1
    172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:a9fe:a9fe 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1
    2001:db8::1 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1%eth0 fec0::1 ff02::1
    localhost 2130706433 0177.0.0.1
"""
PUBLIC = "1.1.1.1 100.128.0.1 172.32.0.1 223.255.255.1 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1"


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_what_is_not_a_public_address_is_refused(address):
    assert not may_connect(address)


@pytest.mark.parametrize("address", PUBLIC.split())
def test_a_public_address_is_allowed(address):
    assert may_connect(address)


def test_a_named_network_is_allowed_and_no_other():
    allowed = [ip_network("10.20.0.0/16"), ip_network("fd12::/16")]
    assert all(may_connect(one, allowed) for one in ("10.20.3.4", "fd12::1", "1.1.1.1"))
    assert not any(may_connect(one, allowed) for one in ("10.21.0.1", "fd13::1", "127.0.0.1"))
