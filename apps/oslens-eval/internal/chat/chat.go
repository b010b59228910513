// Package chat is a client of the Chat Completions API. It is written by hand
// because a provider's SDK brings that provider's address and reads its keys
// from the environment, and because other servers bend the format.
package chat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const largestReply = 16 << 20

// Client talks to one model.
type Client struct {
	URL         string // from [CompletionsURL]
	Model       string
	APIKey      string
	Temperature *float64 // nil: the endpoint's default
	MaxRetries  int
	HTTP        *http.Client
	OnRetry     func(cause error, wait time.Duration)
}

// CompletionsURL accepts an API's base URL, or that of its chat completions.
func CompletionsURL(base string) (string, error) {
	address, err := url.Parse(strings.TrimSpace(base))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return "", fmt.Errorf("%.80q is not a URL such as http://127.0.0.1:8000/v1", base)
	}
	const route = "/chat/completions"
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), route) + route
	return address.String(), nil
}

// Complete asks for the next message, and retries what may pass.
func (c *Client) Complete(ctx context.Context, messages []Message, tools []Tool) (Reply, error) {
	body, err := json.Marshal(request{Model: c.Model, Messages: messages, Tools: tools, Temperature: c.Temperature})
	if err != nil {
		return Reply{}, err
	}
	for retries := 0; ; retries++ {
		answer, err := c.post(ctx, body)
		if err == nil {
			return parseReply(answer)
		}
		wait, worthwhile := retryDelay(err, retries)
		if !worthwhile || retries == c.MaxRetries || ctx.Err() != nil {
			return Reply{}, err
		}
		c.OnRetry(err, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

func (c *Client) post(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+c.APIKey)
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, largestReply+1))
	answer = c.withoutKey(answer)
	if response.StatusCode/100 != 2 {
		return nil, &StatusError{Code: response.StatusCode, message: errorMessage(answer), header: response.Header}
	}
	return answer, err
}

// withoutKey keeps a key that the endpoint echoes out of records and errors.
func (c *Client) withoutKey(answer []byte) []byte {
	// A shorter one is a stand-in such as "none", and could be any word of the reply.
	const shortestSecret = 8
	if len(c.APIKey) < shortestSecret {
		return answer
	}
	return bytes.ReplaceAll(answer, []byte(c.APIKey), []byte("[redacted]"))
}

// errorMessage finds the words in an error reply.
func errorMessage(answer []byte) string {
	var reply struct {
		Error struct{ Message string }
	}
	_ = json.Unmarshal(answer, &reply) // any other body is shown as it is
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(cmp.Or(reply.Error.Message, string(answer))), " "))
}
