#include "probe/incidents.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

namespace npemu {

Detail::Operand::Operand(const char* key, std::string_view words) : name(key), value(std::string(words)) {}

Detail::Detail(const char* sentence, std::initializer_list<Operand> values)
    : pattern(sentence), operands(values) {}

std::string Detail::message() const {
    std::string filled = pattern;
    for (const auto& [name, value] : operands) {
        boost::replace_all(filled, text("{", name, "}"),
                           std::visit([](const auto& each) { return text(each); }, value));
        if (const auto* number = std::get_if<std::int64_t>(&value)) {
            boost::replace_all(filled, text("{", name, ":#x}"), hex(static_cast<std::uint64_t>(*number)));
        }
    }
    return filled;
}

Detail Detail::operator+(const Detail& rest) const {
    Detail whole = *this;
    whole.pattern += rest.pattern;
    whole.operands.insert(whole.operands.end(), rest.operands.begin(), rest.operands.end());
    return whole;
}

void Incidents::hazard(std::string_view kind, Site site, Cycle cycle, const Describe& describe) {
    if (strict_) {
        fault(kind, site, cycle, describe());
    } else {
        warn(kind, site, cycle, describe);
    }
}

void Incidents::warn(std::string_view kind, Site site, Cycle cycle, const Describe& describe) {
    const auto [place, is_new] = hazards_.try_emplace({site.me, site.pc, kind});
    Incident& first = place->second;
    first.count += is_new ? 0 : 1;
    if (is_new || cycle <= first.cycle) {
        const Detail detail = describe();
        Incident incident{std::string(kind), detail.message(), site, cycle, first.count, detail};
        if (is_new || incident.order() < first.order()) {
            first = std::move(incident);
        }
    }
}

void Incidents::fault(std::string_view kind, Site site, Cycle cycle, const Detail& detail) {
    Incident incident{std::string(kind), detail.message(), site, cycle, 1, detail};
    if (!fault_ || incident.order() < fault_->order()) {
        fault_ = std::move(incident);
    }
    on_fault_(cycle);
}

void Incidents::unaligned(Site site, Cycle cycle, const char* space, const char* title, Word address,
                          Word alignment) {
    warn("unaligned", site, cycle, [&] {
        return Detail(
            "the {title} address {address:#x} is not a multiple of {alignment}, so {used:#x} is used",
            {{"space", space},
             {"title", title},
             {"address", address},
             {"alignment", alignment},
             {"used", address & ~(alignment - 1)}});
    });
}

std::vector<Incident> Incidents::hazards() const {
    std::vector<Incident> all;
    all.reserve(hazards_.size());
    for (const auto& [key, incident] : hazards_) {
        all.push_back(incident);
    }
    std::sort(all.begin(), all.end(),
              [](const Incident& a, const Incident& b) { return a.order() < b.order(); });
    return all;
}

}  // namespace npemu
