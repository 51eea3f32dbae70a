package kit

import "gitnova/hooks"

const rosterFile = "participants.json"

// busProfile validates each manual commit in a checkout of a bus.
type busProfile struct{ baseProfile }

var busTestCase = hookTestCase{
	goodFile: rosterFile,
	goodText: `{"participants":[{"name":"Proof","lane":"from-proof","git_name":"Proof","git_email":"` + selfTestEmail + `"}]}` + "\n",
	badFile:  "from-proof/bad.md",
	badText:  "This note has no header.\n",
}

func (busProfile) getHookSpec(Setup) hookSpec {
	return hookSpec{
		tool: hooks.Bus, command: "nova-bus check --staged", script: hooks.BusCheck, hookNames: []string{preCommit},
		configKey: profileKey, configValue: ProfileBus, testCase: busTestCase,
	}
}
