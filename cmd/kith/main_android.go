package main

import _ "kith/cmd/internal/phone"
