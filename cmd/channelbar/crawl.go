package main

type crawlCommands struct{}
