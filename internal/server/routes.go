package server

import "github.com/channelbar/channelbar/internal/platform"

// route says who may call a handler, which partition it runs in, and which rate limit counts a visitor's calls.
// If its pattern has {id}, the caller's right to see that channel is checked before it runs.
type route struct {
	pattern string
	who     audience
	where   platform.Kind
	cost    platform.Limit
	serve   func(*call) error
}

const (
	outside     platform.Kind = ""
	inChannel                 = platform.Channel
	inDirectory               = platform.Directory
	inCompute                 = platform.Compute

	costRead  = platform.ReadLimit
	costWork  = platform.WorkLimit
	costWrite = platform.WriteLimit
)

func routes() []route {
	return []route{
		{"GET /instance.json", anyone, outside, costRead, serveInstance},
		{"GET " + subscribePagePath, anyone, outside, costRead, serveSubscribePage},
		{"GET /api/memory", ownerOnly, outside, costWork, serveMemory},
		{"POST /api/session", anyone, outside, costWrite, signIn},
		{"DELETE /api/session", anyone, outside, costWork, signOut},

		{"POST /api/check", anyone, outside, costWork, check},
		{"POST /api/preview", anyone, inCompute, costWrite, preview},
		{"POST /api/import", anyone, inCompute, costWrite, serveImport},
		{"POST /api/export", anyone, inCompute, costWork, exportPosted},

		{"POST /api/channels", anyone, outside, costWrite, subscribe},
		{"GET /api/channels", anyone, inDirectory, costWork, serveList},
		{"GET /api/channels.opml", anyone, inDirectory, costWork, serveSubscriptionList},
		{"GET /api/digest", anyone, inCompute, costWork, serveDigest},
		{"GET /api/channels/{id}", anyone, inChannel, costWork, serveStatus},
		{"PATCH /api/channels/{id}", ownerOnly, inChannel, costWork, adjust},
		{"DELETE /api/channels/{id}", ownerOnly, inChannel, costWork, unsubscribe},
		{"POST /api/channels/{id}/refresh", ownerOnly, inChannel, costWork, refresh},
		{"POST /api/channels/{id}/accept", ownerOnly, inChannel, costWork, accept},

		{"GET /api/manifest", anyone, outside, costRead, serveManifestByURL},
		{"GET /api/channels/{id}/manifest", anyone, outside, costRead, serveManifest},
		{"GET /api/channels/{id}/channel", anyone, outside, costRead, serveModel},
		{"GET /copy/{copy}/", anyone, outside, costRead, serveCopyAt},
		{"POST /api/channels/{id}/bundle", anyone, inChannel, costWork, serveBundle},
		{"GET /api/channels/{id}/export/{format}", anyone, inChannel, costWork, serveExport},
		{"GET /api/channels/{id}/export/warc", anyone, inChannel, costWork, serveArchive},
		{"GET /api/channels/{id}/export/epub", anyone, inChannel, costWrite, serveBook},
		{"GET /api/channels/{id}/export/zim", anyone, inChannel, costWrite, serveKiwixArchive},

		{"GET /api/transfer", ownerOnly, inCompute, costWork, exportInstance},
		{"POST /api/transfer", ownerOnly, inCompute, costWrite, importInstance},

		{"GET /api/channels/{id}/snapshots", anyone, inChannel, costWork, serveSnapshots},
		{"PATCH /api/channels/{id}/snapshots/{snapshot}", ownerOnly, inChannel, costWork, pinSnapshot},
		{"DELETE /api/channels/{id}/snapshots/{snapshot}", ownerOnly, inChannel, costWork, deleteSnapshot},
		{"GET /api/channels/{id}/diff", anyone, inChannel, costWork, serveDiff},
		{"GET /api/channels/{id}/history", ownerOnly, inChannel, costWork, serveHistorySettings},
		{"PATCH /api/channels/{id}/history", ownerOnly, inChannel, costWork, changeHistorySettings},
		{"DELETE /api/channels/{id}/history", ownerOnly, inChannel, costWork, eraseURL},

		{"GET /api/search", anyone, inCompute, costWork, serveSearch},

		{"POST /log/{id}", anyone, inChannel, costWrite, receiveLog},
		{"PUT /log/{id}", anyone, inChannel, costWrite, receiveLog},
		{"GET /api/channels/{id}/hits", ownerOnly, inChannel, costWork, serveHits},
		{"DELETE /api/channels/{id}/hits", ownerOnly, inChannel, costWork, clearHits},
		{"GET /api/channels/{id}/mail", ownerOnly, inChannel, costWork, serveMail},
		{"PUT /api/channels/{id}/mail", ownerOnly, inChannel, costWork, chooseMail},
	}
}
