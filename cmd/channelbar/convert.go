package main

type convertCommands struct{}
