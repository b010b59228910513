package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARequestIsAnsweredUnderItsOwnIDOrRefused(t *testing.T) {
	for members, want := range map[string]string{
		`"method":"ping","id":7`:                         "",
		`"method":"ping","id":7.0`:                       "",
		`"method":"ping","id":"1.5"`:                     "",
		`"method":"ping","id":9007199254740993`:          "",
		`"method":"ping"`:                                "",
		`"method":"notifications/initialized","id":null`: "",
		`"method":"ping","id":null`:                      `"id":null,"error":{"code":-32600`,
		`"method":"ping","id":1.5`:                       `"id":1.5,"error":{"code":-32600`,
		`"method":"ping","id":1e30`:                      `"id":1e30,"error":{"code":-32600`,
		`"method":"ping","id":[1]`:                       `"id":null,"error":{"code":-32600`,
	} {
		message, refusal := Decode([]byte(`{"jsonrpc":"2.0",` + members + `}`))
		assert.Equal(t, want == "", message != nil, members)
		assert.Contains(t, string(refusal), want, members)
	}
}

func TestAValueThatIsNoObjectIsRefusedInPlainWords(t *testing.T) {
	_, refusal := Decode([]byte(`5`))
	assert.Contains(t, string(refusal), "a request is an object")
}
